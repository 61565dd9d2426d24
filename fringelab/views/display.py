"""The one module of `views` that lower layers call, so that an object can show itself."""

from fringelab.views.step_table import step_table
from fringelab.views.thumbnail import mime_bundle

__all__ = ["mime_bundle", "step_table"]
