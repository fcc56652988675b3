"""One layer of one strategy: greedy, chosen and best reachable."""
