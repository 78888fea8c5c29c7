"""One folder for each page. Its `page.py` is a script that Streamlit runs, and nothing imports."""
