"""The one set of commands and buttons, which knows no platform. An adapter calls `dispatch.answer`.

Each module here lists what it adds: `COMMANDS` by name, `BUTTONS` by the name in their actions, and `POSTS` by kind.
"""
