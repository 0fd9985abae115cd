from trackapp.evaluation.datasets import find_sequences


def test_no_sequence_is_passed_over_for_its_capitals(tmp_path):
    (tmp_path / "g" / "IMG").mkdir(parents=True)
    for name in ("a.mp4", "a.txt", "e.MP4", "e.TXT", "F.mov", "f.Txt", "._a.mp4", "._a.txt", "g/GroundTruth.TXT"):
        (tmp_path / name).write_text("1,2,3,4\n")
    found = {sequence.name: sequence.video.name for sequence in find_sequences(tmp_path)}
    assert found == {"a": "a.mp4", "e": "e.MP4", "F": "F.mov", "g": "IMG"}
