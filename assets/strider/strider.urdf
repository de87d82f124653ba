<?xml version="1.0"?>
<!--
  strider: an upright robot. Each leg has a hip and a knee, and moves in a plane beside the trunk.
  Every joint is an AX-12A class servo: 1.5 N m, 59 rpm (6.18 rad/s), 55 g.
  Inertias are those of the parts drawn. x is forward, y is left, z is up; the zero pose is the stance.
-->
<robot name="strider">
  <material name="shell"><color rgba="0.13 0.56 0.78 1"/></material>
  <material name="frame"><color rgba="0.88 0.89 0.91 1"/></material>
  <material name="servo"><color rgba="0.17 0.18 0.21 1"/></material>
  <material name="rubber"><color rgba="0.1 0.1 0.11 1"/></material>
  <material name="lens"><color rgba="0.55 0.9 1 1"/></material>

  <link name="trunk">
    <inertial>
      <origin xyz="0.00173 0 0.002121"/>
      <mass value="0.792"/>
      <inertia ixx="0.001719" ixy="0" ixz="1.299e-05" iyy="0.005492" iyz="0" izz="0.006854"/>
    </inertial>
    <visual>
      <origin xyz="0 0 0.02"/>
      <geometry><box size="0.29 0.15 0.004"/></geometry>
      <material name="shell"/>
    </visual>
    <visual>
      <origin xyz="0 0 -0.02"/>
      <geometry><box size="0.29 0.15 0.004"/></geometry>
      <material name="shell"/>
    </visual>
    <visual>
      <origin xyz="0 0 0"/>
      <geometry><box size="0.17 0.12 0.036"/></geometry>
      <material name="frame"/>
    </visual>
    <visual>
      <origin xyz="-0.006 0 0.028"/>
      <geometry><box size="0.13 0.08 0.012"/></geometry>
      <material name="frame"/>
    </visual>
    <visual>
      <origin xyz="0.143 0 0"/>
      <geometry><box size="0.012 0.066 0.026"/></geometry>
      <material name="servo"/>
    </visual>
    <visual>
      <origin xyz="0.15 0.018 0" rpy="0 1.5708 0"/>
      <geometry><cylinder radius="0.009" length="0.008"/></geometry>
      <material name="lens"/>
    </visual>
    <visual>
      <origin xyz="0.15 -0.018 0" rpy="0 1.5708 0"/>
      <geometry><cylinder radius="0.009" length="0.008"/></geometry>
      <material name="lens"/>
    </visual>
    <visual>
      <origin xyz="0.113 0.058 0"/>
      <geometry><box size="0.05 0.04 0.034"/></geometry>
      <material name="servo"/>
    </visual>
    <visual>
      <origin xyz="0.113 -0.058 0"/>
      <geometry><box size="0.05 0.04 0.034"/></geometry>
      <material name="servo"/>
    </visual>
    <visual>
      <origin xyz="-0.113 0.058 0"/>
      <geometry><box size="0.05 0.04 0.034"/></geometry>
      <material name="servo"/>
    </visual>
    <visual>
      <origin xyz="-0.113 -0.058 0"/>
      <geometry><box size="0.05 0.04 0.034"/></geometry>
      <material name="servo"/>
    </visual>
    <collision>
      <origin xyz="0 0 0"/>
      <geometry><box size="0.29 0.15 0.044"/></geometry>
    </collision>
  </link>

  <joint name="front_left_hip" type="revolute">
    <parent link="trunk"/>
    <child link="front_left_thigh"/>
    <origin xyz="0.125 0.085 0"/>
    <axis xyz="0 1 0"/>
    <limit lower="-0.5" upper="0.5" effort="1.5" velocity="6.18"/>
  </joint>

  <link name="front_left_thigh">
    <inertial>
      <origin xyz="-0.034337 0.0044 -0.04028"/>
      <mass value="0.075"/>
      <inertia ixx="3.937e-05" ixy="2.997e-06" ixz="-2.492e-05" iyy="6.072e-05" iyz="3.516e-06" izz="3.138e-05"/>
    </inertial>
    <visual>
      <origin xyz="0 0 0" rpy="1.5708 0 0"/>
      <geometry><cylinder radius="0.016" length="0.018"/></geometry>
      <material name="frame"/>
    </visual>
    <visual>
      <origin xyz="-0.0156 0 -0.0183" rpy="-2.43567 0 1.5708"/>
      <geometry><box size="0.012 0.022 0.048094"/></geometry>
      <material name="shell"/>
    </visual>
    <visual>
      <origin xyz="-0.04342 0.006 -0.050935" rpy="-2.43567 0 1.5708"/>
      <geometry><box size="0.03 0.03 0.045689"/></geometry>
      <material name="servo"/>
    </visual>
    <collision>
      <origin xyz="-0.04342 0.006 -0.050935" rpy="-2.43567 0 1.5708"/>
      <geometry><box size="0.03 0.03 0.045689"/></geometry>
    </collision>
  </link>

  <joint name="front_left_knee" type="revolute">
    <parent link="front_left_thigh"/>
    <child link="front_left_shank"/>
    <origin xyz="-0.052 0.006 -0.061"/>
    <axis xyz="0 1 0"/>
    <limit lower="-0.5" upper="0.5" effort="1.5" velocity="6.18"/>
  </joint>

  <link name="front_left_shank">
    <inertial>
      <origin xyz="0.0253 0 -0.029192"/>
      <mass value="0.026"/>
      <inertia ixx="1.609e-05" ixy="0" ixz="1.259e-05" iyy="2.637e-05" iyz="0" izz="1.247e-05"/>
    </inertial>
    <visual>
      <origin xyz="0 0 0" rpy="1.5708 0 0"/>
      <geometry><cylinder radius="0.011" length="0.038"/></geometry>
      <material name="frame"/>
    </visual>
    <visual>
      <origin xyz="0.0247 0 -0.0285" rpy="2.4275 0 1.5708"/>
      <geometry><box size="0.014 0.011 0.075428"/></geometry>
      <material name="shell"/>
    </visual>
    <visual>
      <origin xyz="0.052 0 -0.06"/>
      <geometry><sphere radius="0.011"/></geometry>
      <material name="rubber"/>
    </visual>
    <collision>
      <origin xyz="0.0247 0 -0.0285" rpy="2.4275 0 1.5708"/>
      <geometry><box size="0.014 0.011 0.075428"/></geometry>
    </collision>
    <collision>
      <origin xyz="0.052 0 -0.06"/>
      <geometry><sphere radius="0.011"/></geometry>
    </collision>
    <contact><lateral_friction value="0.8"/></contact>
  </link>

  <joint name="front_right_hip" type="revolute">
    <parent link="trunk"/>
    <child link="front_right_thigh"/>
    <origin xyz="0.125 -0.085 0"/>
    <axis xyz="0 1 0"/>
    <limit lower="-0.5" upper="0.5" effort="1.5" velocity="6.18"/>
  </joint>

  <link name="front_right_thigh">
    <inertial>
      <origin xyz="-0.034337 -0.0044 -0.04028"/>
      <mass value="0.075"/>
      <inertia ixx="3.937e-05" ixy="-2.997e-06" ixz="-2.492e-05" iyy="6.072e-05" iyz="-3.516e-06" izz="3.138e-05"/>
    </inertial>
    <visual>
      <origin xyz="0 0 0" rpy="1.5708 0 0"/>
      <geometry><cylinder radius="0.016" length="0.018"/></geometry>
      <material name="frame"/>
    </visual>
    <visual>
      <origin xyz="-0.0156 0 -0.0183" rpy="-2.43567 0 1.5708"/>
      <geometry><box size="0.012 0.022 0.048094"/></geometry>
      <material name="shell"/>
    </visual>
    <visual>
      <origin xyz="-0.04342 -0.006 -0.050935" rpy="-2.43567 0 1.5708"/>
      <geometry><box size="0.03 0.03 0.045689"/></geometry>
      <material name="servo"/>
    </visual>
    <collision>
      <origin xyz="-0.04342 -0.006 -0.050935" rpy="-2.43567 0 1.5708"/>
      <geometry><box size="0.03 0.03 0.045689"/></geometry>
    </collision>
  </link>

  <joint name="front_right_knee" type="revolute">
    <parent link="front_right_thigh"/>
    <child link="front_right_shank"/>
    <origin xyz="-0.052 -0.006 -0.061"/>
    <axis xyz="0 1 0"/>
    <limit lower="-0.5" upper="0.5" effort="1.5" velocity="6.18"/>
  </joint>

  <link name="front_right_shank">
    <inertial>
      <origin xyz="0.0253 0 -0.029192"/>
      <mass value="0.026"/>
      <inertia ixx="1.609e-05" ixy="0" ixz="1.259e-05" iyy="2.637e-05" iyz="0" izz="1.247e-05"/>
    </inertial>
    <visual>
      <origin xyz="0 0 0" rpy="1.5708 0 0"/>
      <geometry><cylinder radius="0.011" length="0.038"/></geometry>
      <material name="frame"/>
    </visual>
    <visual>
      <origin xyz="0.0247 0 -0.0285" rpy="2.4275 0 1.5708"/>
      <geometry><box size="0.014 0.011 0.075428"/></geometry>
      <material name="shell"/>
    </visual>
    <visual>
      <origin xyz="0.052 0 -0.06"/>
      <geometry><sphere radius="0.011"/></geometry>
      <material name="rubber"/>
    </visual>
    <collision>
      <origin xyz="0.0247 0 -0.0285" rpy="2.4275 0 1.5708"/>
      <geometry><box size="0.014 0.011 0.075428"/></geometry>
    </collision>
    <collision>
      <origin xyz="0.052 0 -0.06"/>
      <geometry><sphere radius="0.011"/></geometry>
    </collision>
    <contact><lateral_friction value="0.8"/></contact>
  </link>

  <joint name="rear_left_hip" type="revolute">
    <parent link="trunk"/>
    <child link="rear_left_thigh"/>
    <origin xyz="-0.125 0.085 0"/>
    <axis xyz="0 1 0"/>
    <limit lower="-0.5" upper="0.5" effort="1.5" velocity="6.18"/>
  </joint>

  <link name="rear_left_thigh">
    <inertial>
      <origin xyz="-0.034337 0.0044 -0.04028"/>
      <mass value="0.075"/>
      <inertia ixx="3.937e-05" ixy="2.997e-06" ixz="-2.492e-05" iyy="6.072e-05" iyz="3.516e-06" izz="3.138e-05"/>
    </inertial>
    <visual>
      <origin xyz="0 0 0" rpy="1.5708 0 0"/>
      <geometry><cylinder radius="0.016" length="0.018"/></geometry>
      <material name="frame"/>
    </visual>
    <visual>
      <origin xyz="-0.0156 0 -0.0183" rpy="-2.43567 0 1.5708"/>
      <geometry><box size="0.012 0.022 0.048094"/></geometry>
      <material name="shell"/>
    </visual>
    <visual>
      <origin xyz="-0.04342 0.006 -0.050935" rpy="-2.43567 0 1.5708"/>
      <geometry><box size="0.03 0.03 0.045689"/></geometry>
      <material name="servo"/>
    </visual>
    <collision>
      <origin xyz="-0.04342 0.006 -0.050935" rpy="-2.43567 0 1.5708"/>
      <geometry><box size="0.03 0.03 0.045689"/></geometry>
    </collision>
  </link>

  <joint name="rear_left_knee" type="revolute">
    <parent link="rear_left_thigh"/>
    <child link="rear_left_shank"/>
    <origin xyz="-0.052 0.006 -0.061"/>
    <axis xyz="0 1 0"/>
    <limit lower="-0.5" upper="0.5" effort="1.5" velocity="6.18"/>
  </joint>

  <link name="rear_left_shank">
    <inertial>
      <origin xyz="0.0253 0 -0.029192"/>
      <mass value="0.026"/>
      <inertia ixx="1.609e-05" ixy="0" ixz="1.259e-05" iyy="2.637e-05" iyz="0" izz="1.247e-05"/>
    </inertial>
    <visual>
      <origin xyz="0 0 0" rpy="1.5708 0 0"/>
      <geometry><cylinder radius="0.011" length="0.038"/></geometry>
      <material name="frame"/>
    </visual>
    <visual>
      <origin xyz="0.0247 0 -0.0285" rpy="2.4275 0 1.5708"/>
      <geometry><box size="0.014 0.011 0.075428"/></geometry>
      <material name="shell"/>
    </visual>
    <visual>
      <origin xyz="0.052 0 -0.06"/>
      <geometry><sphere radius="0.011"/></geometry>
      <material name="rubber"/>
    </visual>
    <collision>
      <origin xyz="0.0247 0 -0.0285" rpy="2.4275 0 1.5708"/>
      <geometry><box size="0.014 0.011 0.075428"/></geometry>
    </collision>
    <collision>
      <origin xyz="0.052 0 -0.06"/>
      <geometry><sphere radius="0.011"/></geometry>
    </collision>
    <contact><lateral_friction value="0.8"/></contact>
  </link>

  <joint name="rear_right_hip" type="revolute">
    <parent link="trunk"/>
    <child link="rear_right_thigh"/>
    <origin xyz="-0.125 -0.085 0"/>
    <axis xyz="0 1 0"/>
    <limit lower="-0.5" upper="0.5" effort="1.5" velocity="6.18"/>
  </joint>

  <link name="rear_right_thigh">
    <inertial>
      <origin xyz="-0.034337 -0.0044 -0.04028"/>
      <mass value="0.075"/>
      <inertia ixx="3.937e-05" ixy="-2.997e-06" ixz="-2.492e-05" iyy="6.072e-05" iyz="-3.516e-06" izz="3.138e-05"/>
    </inertial>
    <visual>
      <origin xyz="0 0 0" rpy="1.5708 0 0"/>
      <geometry><cylinder radius="0.016" length="0.018"/></geometry>
      <material name="frame"/>
    </visual>
    <visual>
      <origin xyz="-0.0156 0 -0.0183" rpy="-2.43567 0 1.5708"/>
      <geometry><box size="0.012 0.022 0.048094"/></geometry>
      <material name="shell"/>
    </visual>
    <visual>
      <origin xyz="-0.04342 -0.006 -0.050935" rpy="-2.43567 0 1.5708"/>
      <geometry><box size="0.03 0.03 0.045689"/></geometry>
      <material name="servo"/>
    </visual>
    <collision>
      <origin xyz="-0.04342 -0.006 -0.050935" rpy="-2.43567 0 1.5708"/>
      <geometry><box size="0.03 0.03 0.045689"/></geometry>
    </collision>
  </link>

  <joint name="rear_right_knee" type="revolute">
    <parent link="rear_right_thigh"/>
    <child link="rear_right_shank"/>
    <origin xyz="-0.052 -0.006 -0.061"/>
    <axis xyz="0 1 0"/>
    <limit lower="-0.5" upper="0.5" effort="1.5" velocity="6.18"/>
  </joint>

  <link name="rear_right_shank">
    <inertial>
      <origin xyz="0.0253 0 -0.029192"/>
      <mass value="0.026"/>
      <inertia ixx="1.609e-05" ixy="0" ixz="1.259e-05" iyy="2.637e-05" iyz="0" izz="1.247e-05"/>
    </inertial>
    <visual>
      <origin xyz="0 0 0" rpy="1.5708 0 0"/>
      <geometry><cylinder radius="0.011" length="0.038"/></geometry>
      <material name="frame"/>
    </visual>
    <visual>
      <origin xyz="0.0247 0 -0.0285" rpy="2.4275 0 1.5708"/>
      <geometry><box size="0.014 0.011 0.075428"/></geometry>
      <material name="shell"/>
    </visual>
    <visual>
      <origin xyz="0.052 0 -0.06"/>
      <geometry><sphere radius="0.011"/></geometry>
      <material name="rubber"/>
    </visual>
    <collision>
      <origin xyz="0.0247 0 -0.0285" rpy="2.4275 0 1.5708"/>
      <geometry><box size="0.014 0.011 0.075428"/></geometry>
    </collision>
    <collision>
      <origin xyz="0.052 0 -0.06"/>
      <geometry><sphere radius="0.011"/></geometry>
    </collision>
    <contact><lateral_friction value="0.8"/></contact>
  </link>
</robot>
