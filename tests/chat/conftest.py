from tests.chat.room import room

__all__ = ["room"]
