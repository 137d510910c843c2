import subprocess
import sys

SCRIPT = """
import sys, numpy, vsum

@vsum.kernel
def filled(text):  # it needs numba's allocator, and the secret that hashes text
    return numpy.full(2, hash(text))

assert filled("abc").tolist() == [hash("abc")] * 2
print(len(filled.stats.cache_hits), "numba.np.arraymath" in sys.modules)
"""


def test_a_cached_kernel_runs_without_setting_up_the_compiler(tmp_path):
    (script := tmp_path / "script.py").write_text(SCRIPT)
    said = [subprocess.check_output([sys.executable, script], text=True) for _ in range(2)]
    assert [one.split() for one in said] == [["0", "True"], ["1", "False"]]
