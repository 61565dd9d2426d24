"""Where spaces come from: files, the download of the paper's maps, and generators."""

import lazy_loader

__getattr__, __dir__, __all__ = lazy_loader.attach(__name__, ["generate"])
