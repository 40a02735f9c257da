"""torch and transformers keep their settings for the whole process, which may be somebody else's program."""

from collections.abc import Iterator
from contextlib import contextmanager

import torch


@contextmanager
def torch_state_restored() -> Iterator[None]:
    """Afterwards, the number of threads and the random generators are as they were."""
    threads = torch.get_num_threads()
    # Reading a GPU's generator starts that GPU, so only one that is already in use is asked.
    gpus = [torch.cuda.current_device()] if torch.cuda.is_initialized() else []
    try:
        with torch.random.fork_rng(gpus):
            yield
    finally:
        torch.set_num_threads(threads)


@contextmanager
def transformers_silenced() -> Iterator[None]:
    """Loading an encoder warns of the classifier's weights, which are left out on purpose."""
    from transformers import logging

    verbosity = logging.get_verbosity()
    had_bars = logging.is_progress_bar_enabled()
    logging.set_verbosity_error()
    if had_bars:
        logging.disable_progress_bar()
    try:
        yield
    finally:
        logging.set_verbosity(verbosity)
        if had_bars:
            logging.enable_progress_bar()
