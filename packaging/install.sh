#!/bin/sh
# Adds this folder's AAF Desktop to your menu, and lets it open study files on a double click.
set -eu
here=$(cd "$(dirname "$0")" && pwd)
data=${XDG_DATA_HOME:-$HOME/.local/share}
mkdir -p "$data/applications" "$data/mime/packages" "$data/icons/hicolor/256x256/apps"
cp "$here/_internal/aaf_desktop/resources/icon.png" "$data/icons/hicolor/256x256/apps/aaf-desktop.png"
cp "$here/aaf-desktop.xml" "$data/mime/packages/"
{
    grep -v '^Exec=' "$here/aaf-desktop.desktop"
    printf 'Exec="%s/aaf-desktop" %%F\n' "$here"
} >"$data/applications/aaf-desktop.desktop"
if command -v update-mime-database >/dev/null; then update-mime-database "$data/mime"; fi
if command -v update-desktop-database >/dev/null; then update-desktop-database "$data/applications"; fi
echo "AAF Desktop is in your menu. Keep this folder where it is."
