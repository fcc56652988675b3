"""The word-guessing game, which compares strategies on the same secrets."""
