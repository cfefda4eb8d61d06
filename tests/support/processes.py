"""Waiting for things to happen, and for processes to end."""

import time

import psutil


def eventually(condition, seconds=200):
    deadline = time.monotonic() + seconds
    while not (result := condition()):
        assert time.monotonic() < deadline, "it did not happen in time"
        time.sleep(0.05)
    return result


def family_of(pid):
    process = psutil.Process(pid)
    return [process, *process.children(recursive=True)]


def alive(processes):
    def is_alive(process):
        try:
            return process.is_running() and process.status() != psutil.STATUS_ZOMBIE
        except psutil.NoSuchProcess:
            return False

    return [process for process in processes if is_alive(process)]
