<?xml version="1.0" encoding="UTF-8"?>
<mime-info xmlns="http://www.freedesktop.org/standards/shared-mime-info">
  <mime-type type="application/x-mocapsum">
    <comment>mocapsum project</comment>
    <icon name="mocapsum"/>
    <glob pattern="*.mocapsum"/>
  </mime-type>
  <mime-type type="application/x-c3d"><comment>C3D motion capture</comment><glob pattern="*.c3d"/></mime-type>
  <mime-type type="application/x-bvh"><comment>BVH motion capture</comment><glob pattern="*.bvh"/></mime-type>
  <mime-type type="application/x-amc"><comment>AMC motion capture</comment><glob pattern="*.amc"/></mime-type>
  <mime-type type="application/x-trc"><comment>TRC motion capture</comment><glob pattern="*.trc"/></mime-type>
</mime-info>
