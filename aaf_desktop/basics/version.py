"""The product's version. File formats have versions of their own."""

__version__ = "2.0.0"
