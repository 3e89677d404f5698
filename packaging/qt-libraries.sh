#!/usr/bin/env bash
# Installs the system libraries that Qt needs on Linux, or prints the command that installs them.
# Usage: qt-libraries.sh PYTHON, where PYTHON is an interpreter that has PySide6.
set -euo pipefail
[ "$(uname)" = Linux ] || exit 0

qt_directory=$("$1" -c 'import PySide6; print(PySide6.__path__[0])')/Qt
list_missing_libraries() {
    ldd "$qt_directory/lib/libQt6Widgets.so.6" "$qt_directory/plugins/platforms/libqxcb.so" |
        awk '/not found/ { print $1 }' | sort -u
}
missing_libraries=$(list_missing_libraries)
[ -n "$missing_libraries" ] || exit 0

if command -v apt-get >/dev/null; then
    install_command="apt-get update && apt-get install -y libdbus-1-3 libegl1 libfontconfig1 libgl1 \
libglib2.0-0 libx11-xcb1 libxcb-cursor0 libxcb-icccm4 libxcb-image0 libxcb-keysyms1 \
libxcb-randr0 libxcb-render-util0 libxcb-shape0 libxcb-sync1 libxcb-xfixes0 libxcb-xkb1 \
libxkbcommon-x11-0 fonts-dejavu-core"
elif command -v dnf >/dev/null; then
    install_command="dnf install -y $(printf '"%s()(64bit)" ' $missing_libraries)"
elif command -v zypper >/dev/null; then
    install_command="zypper install -y $(printf '"%s()(64bit)" ' $missing_libraries)"
elif command -v pacman >/dev/null; then
    install_command="pacman -S --needed --noconfirm dbus fontconfig libglvnd libxkbcommon-x11 \
xcb-util-cursor xcb-util-keysyms xcb-util-wm"
else
    echo "Qt needs these system libraries:" $missing_libraries >&2
    exit 1
fi

echo "Qt needs system libraries that are missing:" $missing_libraries >&2
if [ "$(id -u)" = 0 ]; then
    sh -c "$install_command" >&2 || true
elif command -v sudo >/dev/null && { [ -t 0 ] || sudo -n true 2>/dev/null; }; then
    sudo sh -c "$install_command" >&2 || true
fi
if [ -n "$(list_missing_libraries)" ]; then
    echo "Install them with: sudo sh -c '$install_command'" >&2
    exit 1
fi
