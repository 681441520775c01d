"""Find the topics behind triplets of documents, and show each metric's words."""
