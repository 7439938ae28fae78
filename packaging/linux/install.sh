#!/bin/sh
# Adds mocapsum, where it lies now, to this user's launcher and file associations.
set -eu
here=$(cd "$(dirname "$0")" && pwd)
share=${XDG_DATA_HOME:-$HOME/.local/share}

install -Dm644 "$here/mocapsum.png" "$share/icons/hicolor/256x256/apps/mocapsum.png"
install -Dm644 "$here/mocapsum.xml" "$share/mime/packages/mocapsum.xml"
mkdir -p "$share/applications"
# The desktop entry specification's escapes, for a folder with an unusual name.
program=$(printf '%s' "$here/mocapsum" | sed 's/\\/\\\\\\\\/g; s/["`$]/\\\\&/g; s/%/%%/g')
{
    grep -v '^Exec=' "$here/mocapsum.desktop"
    printf 'Exec="%s" %%F\n' "$program"
} > "$share/applications/mocapsum.desktop"

if command -v update-mime-database > /dev/null; then update-mime-database "$share/mime"; fi
if command -v update-desktop-database > /dev/null; then update-desktop-database "$share/applications"; fi
echo "mocapsum is in your launcher. Run this again if you move its folder."
