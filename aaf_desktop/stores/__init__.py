"""Where runs and their gold are kept, in every version."""
