<?xml version="1.0" encoding="UTF-8"?>
<mime-info xmlns="http://www.freedesktop.org/standards/shared-mime-info">
  <mime-type type="application/x-aaf-study">
    <comment>AAF study</comment>
    <icon name="aaf-desktop"/>
    <glob pattern="*.aafstudy"/>
  </mime-type>
  <mime-type type="application/x-aaf-results">
    <comment>AAF study results</comment>
    <icon name="aaf-desktop"/>
    <glob pattern="*.aafresults"/>
  </mime-type>
  <mime-type type="application/x-aaf-run">
    <comment>AAF run</comment>
    <icon name="aaf-desktop"/>
    <glob pattern="*.aaf"/>
  </mime-type>
</mime-info>
