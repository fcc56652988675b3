"""Every layer, strategy and rating, with the ranks of the best paths."""
