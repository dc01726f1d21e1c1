"""Everything that Cutoff shows or is typed into. All of it is internal, and computes no metric."""
