"""What both stores do when runs are added to those that they have."""
