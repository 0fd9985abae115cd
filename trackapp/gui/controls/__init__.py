"""Commands, menus, small widgets and the theme."""
