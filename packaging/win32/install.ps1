# Adds mocapsum, where it lies now, to this user's Start menu and file associations.
$program = Join-Path $PSScriptRoot 'mocapsum.exe'
$classes = 'HKCU:\Software\Classes'

$shortcut = (New-Object -ComObject WScript.Shell).CreateShortcut(
    (Join-Path ([Environment]::GetFolderPath('Programs')) 'mocapsum.lnk'))
$shortcut.TargetPath = $program
$shortcut.Save()

New-Item -Force "$classes\mocapsum.take\shell\open\command" -Value "`"$program`" `"%1`"" | Out-Null
New-Item -Force "$classes\.mocapsum" -Value 'mocapsum.take' | Out-Null
foreach ($suffix in '.c3d', '.bvh', '.amc', '.trc') {
    $key = "$classes\$suffix\OpenWithProgids"
    if (-not (Test-Path $key)) { New-Item -Force $key | Out-Null }
    New-ItemProperty -Force $key -Name 'mocapsum.take' -Value '' | Out-Null
}
