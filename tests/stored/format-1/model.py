def answer(duration):
    return f'From {duration / 4:.1f} to {duration / 2:.1f} seconds.'
