"""Second opinions: further named scores, from evidence that the pipeline lacks."""
