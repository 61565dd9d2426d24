"""Tables, figures, replays and the HTML report."""
