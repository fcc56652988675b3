@echo off
rem Lets this folder's AAF Desktop open study files on a double click. It needs no administrator.
set "CLASSES=HKCU\Software\Classes"
reg add "%CLASSES%\AAFDesktop.File" /ve /d "AAF Desktop file" /f
reg add "%CLASSES%\AAFDesktop.File\DefaultIcon" /ve /d "\"%~dp0aaf-desktop.exe\",0" /f
reg add "%CLASSES%\AAFDesktop.File\shell\open\command" /ve /d "\"%~dp0aaf-desktop.exe\" \"%%1\"" /f
for %%e in (aafstudy aafresults aaf) do reg add "%CLASSES%\.%%e" /ve /d AAFDesktop.File /f
echo Study files now open with AAF Desktop. Keep this folder where it is.
pause
