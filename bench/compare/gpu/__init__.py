"""The parts of the comparison that differ on a GPU. The C files here are matc's side of it."""
