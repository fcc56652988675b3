"""Which calls to make next, and when to stop: the same for a live run and for a replay."""
