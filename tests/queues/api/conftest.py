from tests.core.api.conftest import fresh_read_limits, ladder, staff

__all__ = ["fresh_read_limits", "ladder", "staff"]
