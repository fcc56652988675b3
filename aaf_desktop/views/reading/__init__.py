"""Long values as people read them: whole, with their lines, and beside another."""
