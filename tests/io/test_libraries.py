import sys

import pytest

import jaxjerk


@pytest.mark.parametrize(
    ("suffix", "module", "extra"),
    [("xlsx", "openpyxl", "excel"), ("parquet", "pyarrow.parquet", "parquet"), ("h5", "h5py", "hdf5")],
)
def test_a_missing_library_is_named(tmp_path, monkeypatch, suffix, module, extra):
    monkeypatch.setitem(sys.modules, module, None)
    (tmp_path / f"a.{suffix}").touch()
    with pytest.raises(jaxjerk.JaxJerkError, match=rf"{module.split('.')[0]}: pip install 'jaxjerk\[{extra}]'"):
        jaxjerk.read(tmp_path / f"a.{suffix}")


@pytest.mark.parametrize("suffix", ["xlsx", "parquet", "h5", "mat", "c3d"])
def test_a_file_of_another_format_is_refused_by_name(tmp_path, suffix):
    (tmp_path / f"a.{suffix}").write_text("t,x\n" + "0,1\n" * 200)
    with pytest.raises(jaxjerk.JaxJerkError, match=rf"a\.{suffix} is damaged, or is not"):
        jaxjerk.read(tmp_path / f"a.{suffix}")
