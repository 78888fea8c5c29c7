"""What the pages say of their numbers. Values go in and Markdown comes out, with no Streamlit."""
