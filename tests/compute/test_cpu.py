from trackapp.compute.cpu import fingerprint
from trackapp.tracking import peak


def test_a_cached_kernel_goes_with_any_constant_that_it_or_its_helpers_use(monkeypatch):
    before = fingerprint(peak.find_peaks)
    assert before == fingerprint(peak.find_peaks) and " at 0x" not in before
    monkeypatch.setattr(peak, "_SIDE", 2 * peak._SIDE)  # it comes from another file, and only a helper uses it
    assert fingerprint(peak.find_peaks) != before
