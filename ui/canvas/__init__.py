"""The whole graph on a 2D canvas, which `ui/web/canvas.js` draws."""
