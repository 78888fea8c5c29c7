from streamlit.testing.v1 import AppTest


def page_with_a_sweep():
    import streamlit as st

    from rcp_core.training.jobs.queue import Job, Priority
    from rcp_core.training.jobs.specs import JobSpec
    from ui.jobs.polling import Poller

    job = st.session_state.setdefault("job", Job(JobSpec("Training", "", {}), Priority.SWEEP))
    poller = Poller("batch", "a sweep", Priority.SWEEP)
    if poller.stop:
        st.text(f"{poller.stop.title} stopped.")
    else:
        drawn, st.session_state["drawn"] = st.session_state.get("drawn", 0), job.finished
        poller.watch(job, drawn + 1)


def test_a_cancel_that_comes_together_with_a_result_is_heard():
    app = AppTest.from_function(page_with_a_sweep, default_timeout=60).run()
    app.session_state["job"].finished += 1
    assert app.button("cancel-batch").click().run().text[0].value == "Training stopped."
