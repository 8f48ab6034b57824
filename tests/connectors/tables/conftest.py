import pytest


@pytest.fixture
def saved(tmp_path):
    """Save text, byte for byte, and give its path."""

    def save(text):
        path = tmp_path / "table.csv"
        path.write_bytes(text.encode())
        return path

    return save
