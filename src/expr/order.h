/* The settings of the procedures that scan, sort and search, which builders and executors share. */
#ifndef MATC_EXPR_ORDER_H
#define MATC_EXPR_ORDER_H

/* A scan takes an array to another of its type. Sums and products are of 64-bit integers, f32, f64,
 * c64 and c128, and extremes of i32, i64, u64, f32 and f64. The order is that of kernels/scan.h. */
typedef enum { MCI_SCAN_SUM, MCI_SCAN_PRODUCT, MCI_SCAN_GREATEST, MCI_SCAN_LEAST } mci_scan_kind;
enum { MCI_SCAN_KIND_AT, MCI_SCAN_AXIS_AT };

/* Sorts and searches take dtypes of 32 bits or more. A sort takes rows to their values in order, if
 * they are real, or to the i64 positions of those. */
enum { MCI_SORT_POSITIONS_AT, MCI_SORT_DESCENDING_AT };

/* A search takes sorted rows, and as many equal shares of values of their dtype, to i64 positions.
 */
enum { MCI_SEARCH_RIGHT_AT };

/* The first input is the i64 positions of peaks, which rise. With a distance, the others are their
 * f64 heights and the positions that sort those, and the output says which peaks to keep. With 0,
 * the other is the f64 signal, and the outputs are the peaks' prominences and widths. */
enum { MCI_PEAK_DISTANCE_AT };

#endif
