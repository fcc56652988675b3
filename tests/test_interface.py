"""Whatever a release offered to programs is still there. Additions are free."""

import inspect
import json
from pathlib import Path

import pytest

import aaf_desktop
from tests import interface

FILES = sorted((Path(__file__).parent / "frozen").glob("interface-*.json"))
RELEASES = [json.loads(path.read_text("utf-8")) for path in FILES]
each_release = pytest.mark.parametrize("release", RELEASES, ids=[path.stem for path in FILES])


@each_release
def test_every_export_stays_with_its_members(release):
    for name, members in release["exports"].items():
        assert name in aaf_desktop.__all__
        exported = getattr(aaf_desktop, name)
        now = interface.members(exported) if inspect.isclass(exported) else []
        assert set(members) <= set(now), name


@each_release
def test_every_call_still_fits_its_signature(release):
    now = interface.signatures()
    for name, before in release["signatures"].items():
        by_name = {parameter[0]: parameter for parameter in now[name]}
        for position, (parameter, kind, default) in enumerate(before):
            assert parameter in by_name, (name, parameter)
            assert default in (None, by_name[parameter][2]), (name, parameter)
            if kind != "KEYWORD_ONLY":
                assert now[name][position][:2] == [parameter, kind], name
        for added in by_name.keys() - {parameter[0] for parameter in before}:
            assert by_name[added][2] is not None, f"{name} newly requires {added}"


@each_release
def test_every_command_keeps_its_flags(release):
    now = interface.flags()
    for command, flags in release["flags"].items():
        assert set(flags) <= set(now[command]), command


@pytest.mark.parametrize("command", sorted({name for own in RELEASES for name in own["json"]}))
def test_json_output_keeps_its_keys(command, tmp_path):
    promised = {key for release in RELEASES for key in release["json"].get(command, ())}
    assert promised <= set(interface.printed_keys(command, tmp_path))
