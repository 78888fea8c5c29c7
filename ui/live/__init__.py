"""Controls that need no server: Python computes a view at every step, and the browser picks one.

A view is a pure function of its inputs and of its controls' values. It returns blocks for named
slots, and a page says where those go:

    def sizes(evaluation: Evaluation, alpha: float) -> Slots:
        return {"top": [heading(f"{evaluation.summary(alpha)['size']:.2f} classes")]}

    show = following(View(sizes, (evaluation,), (ALPHA,)), alpha=alpha)
    show("top")

The function must lie in a module, not in a page's script, as frames are remembered by it.
"""
