"""What each page shows at one α, as pure functions. See `ui.live`."""
