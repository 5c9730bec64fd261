@echo off
setlocal
set launcher=python
if exist "%SystemRoot%\py.exe" set launcher=py
if exist "%LocalAppData%\Programs\Python\Launcher\py.exe" set launcher=py
%launcher% "%~dp0bootstrap" %*
