#!/bin/sh
# Adds the app in this directory to the menu and PATH, and registers it for mbox and eml files.
# The directory is not moved. `./install.sh --remove` reverts this and keeps the library.
set -eu
app_directory=$(cd "$(dirname "$0")" && pwd)
data_directory=${XDG_DATA_HOME:-$HOME/.local/share}
command_path=$HOME/.local/bin/strive
entry_path=$data_directory/applications/strive.desktop
icon_path=$data_directory/icons/hicolor/scalable/apps/strive.svg
metainfo_path=$data_directory/metainfo/org.strive_desktop.Strive.metainfo.xml

if [ "${1:-}" = --remove ]; then
    rm -f "$command_path" "$entry_path" "$icon_path" "$metainfo_path"
else
    mkdir -p "${command_path%/*}" "${entry_path%/*}" "${icon_path%/*}" "${metainfo_path%/*}"
    ln -sf "$app_directory/strive" "$command_path"
    cp "$app_directory/${icon_path##*/}" "$icon_path"
    cp "$app_directory/${metainfo_path##*/}" "$metainfo_path"
    # A desktop session's PATH often lacks ~/.local/bin.
    {
        grep -v '^Exec=' "$app_directory/strive.desktop"
        printf 'Exec="%s" open %%F\n' "$command_path"
    } >"$entry_path"
fi
if command -v update-desktop-database >/dev/null; then
    update-desktop-database "${entry_path%/*}"
fi
