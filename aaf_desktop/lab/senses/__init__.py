"""The language pipeline against public sense labels."""
