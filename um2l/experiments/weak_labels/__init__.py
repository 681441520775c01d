"""Recover the labels that were hidden when each picture kept only one."""
