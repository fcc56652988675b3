"""The product's version. File formats have versions of their own."""

__version__ = "1.0.0"
