"""AAF Desktop: explore, inspect, classify and measure the hypothesis trees of NLP pipelines.

`__init__.pyi` lists the public names. They are imported when they are first used, so that the
window and `aaf --help` need not wait for them.
"""

import lazy_loader

__getattr__, __dir__, __all__ = lazy_loader.attach_stub(__name__, __file__)
