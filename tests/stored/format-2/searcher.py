def answer(view, duration):
    view([0, duration / 2])
    return 0, duration / 2
