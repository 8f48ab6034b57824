from weekcast.connectors.storage import output_files
from weekcast.connectors.storage.folder import BOARD, Folder, is_state_file
from weekcast.connectors.storage.store import ALERTS, NOWCASTS, Message


def test_full_files_are_rotated_in_order_and_alerts_are_all_kept(tmp_path, monkeypatch):
    monkeypatch.setattr(output_files, "ROTATE_BYTES", 6)
    folder = Folder(tmp_path)
    for number in range(10, 23):
        folder.commit(BOARD, {}, [Message(topic, b"%d" % number) for topic in (NOWCASTS, ALERTS)])
    folder.close()

    files = sorted(tmp_path.glob("nowcasts*"))
    assert [file.read_text().split() for file in files] == [
        ["20", "21"],
        ["18", "19"],
        ["16", "17"],
        ["14", "15"],
        ["22"],
    ]
    assert all(is_state_file(file.name) and not file.stat().st_mode & 0o077 for file in files)
    assert len((tmp_path / "alerts.jsonl").read_text().split()) == 13
