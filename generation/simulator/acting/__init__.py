"""Where the person, the things and the camera are in each frame."""
