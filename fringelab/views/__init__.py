"""One search: drawings, its steps, the replay and the explorer."""
