"""What each job of the workflow does: files in, files out, one module a stage."""
