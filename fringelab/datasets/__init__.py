"""Where spaces come from: files, the download of the paper's maps, and generators."""
