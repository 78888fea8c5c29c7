"""What every page shares: the menu, the sidebar, the controls and the address."""
