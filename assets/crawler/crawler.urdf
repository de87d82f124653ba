<?xml version="1.0"?>
<!--
  crawler: a sprawling robot. Each leg swings about a vertical axis and lifts about a level one.
  Every joint is an AX-12A class servo: 1.5 N m, 59 rpm (6.18 rad/s), 55 g.
  Inertias are those of the parts drawn. x is forward, y is left, z is up; the zero pose is the stance.
-->
<robot name="crawler">
  <material name="shell"><color rgba="0.95 0.5 0.13 1"/></material>
  <material name="frame"><color rgba="0.88 0.89 0.91 1"/></material>
  <material name="servo"><color rgba="0.17 0.18 0.21 1"/></material>
  <material name="rubber"><color rgba="0.1 0.1 0.11 1"/></material>
  <material name="lens"><color rgba="0.55 0.9 1 1"/></material>

  <link name="trunk">
    <inertial>
      <origin xyz="0.001541 0 0.002254"/>
      <mass value="0.772"/>
      <inertia ixx="0.001071" ixy="0" ixz="1.312e-05" iyy="0.00472" iyz="0" izz="0.005411"/>
    </inertial>
    <visual>
      <origin xyz="0 0 0.021"/>
      <geometry><box size="0.26 0.12 0.004"/></geometry>
      <material name="shell"/>
    </visual>
    <visual>
      <origin xyz="0 0 -0.021"/>
      <geometry><box size="0.26 0.12 0.004"/></geometry>
      <material name="shell"/>
    </visual>
    <visual>
      <origin xyz="0 0 0"/>
      <geometry><box size="0.15 0.09 0.038"/></geometry>
      <material name="frame"/>
    </visual>
    <visual>
      <origin xyz="-0.006 0 0.029"/>
      <geometry><box size="0.12 0.07 0.012"/></geometry>
      <material name="frame"/>
    </visual>
    <visual>
      <origin xyz="0.128 0 0"/>
      <geometry><box size="0.012 0.066 0.026"/></geometry>
      <material name="servo"/>
    </visual>
    <visual>
      <origin xyz="0.135 0.018 0" rpy="0 1.5708 0"/>
      <geometry><cylinder radius="0.009" length="0.008"/></geometry>
      <material name="lens"/>
    </visual>
    <visual>
      <origin xyz="0.135 -0.018 0" rpy="0 1.5708 0"/>
      <geometry><cylinder radius="0.009" length="0.008"/></geometry>
      <material name="lens"/>
    </visual>
    <visual>
      <origin xyz="0.11 0.042 0"/>
      <geometry><box size="0.032 0.05 0.038"/></geometry>
      <material name="servo"/>
    </visual>
    <visual>
      <origin xyz="0.11 -0.042 0"/>
      <geometry><box size="0.032 0.05 0.038"/></geometry>
      <material name="servo"/>
    </visual>
    <visual>
      <origin xyz="-0.11 0.042 0"/>
      <geometry><box size="0.032 0.05 0.038"/></geometry>
      <material name="servo"/>
    </visual>
    <visual>
      <origin xyz="-0.11 -0.042 0"/>
      <geometry><box size="0.032 0.05 0.038"/></geometry>
      <material name="servo"/>
    </visual>
    <collision>
      <origin xyz="0 0 0"/>
      <geometry><box size="0.26 0.12 0.046"/></geometry>
    </collision>
  </link>

  <joint name="front_left_swing" type="revolute">
    <parent link="trunk"/>
    <child link="front_left_hip"/>
    <origin xyz="0.11 0.055 0"/>
    <axis xyz="0 0 -1"/>
    <limit lower="-0.6" upper="0.6" effort="1.5" velocity="6.18"/>
  </joint>

  <link name="front_left_hip">
    <inertial>
      <origin xyz="0 0.031523 0.001848"/>
      <mass value="0.066"/>
      <inertia ixx="2.655e-05" ixy="0" ixz="0" iyy="1.405e-05" iyz="1.462e-06" izz="2.386e-05"/>
    </inertial>
    <visual>
      <origin xyz="0 0.036 0"/>
      <geometry><box size="0.034 0.046 0.03"/></geometry>
      <material name="servo"/>
    </visual>
    <visual>
      <origin xyz="0 0 0"/>
      <geometry><cylinder radius="0.011" length="0.054"/></geometry>
      <material name="frame"/>
    </visual>
    <visual>
      <origin xyz="0 0.017 0.0255"/>
      <geometry><box size="0.022 0.034 0.003"/></geometry>
      <material name="frame"/>
    </visual>
    <visual>
      <origin xyz="0 0.0325 0.02"/>
      <geometry><box size="0.022 0.003 0.012"/></geometry>
      <material name="frame"/>
    </visual>
    <collision>
      <origin xyz="0 0.036 0"/>
      <geometry><box size="0.034 0.046 0.03"/></geometry>
    </collision>
  </link>

  <joint name="front_left_lift" type="revolute">
    <parent link="front_left_hip"/>
    <child link="front_left_leg"/>
    <origin xyz="0 0.045 0"/>
    <axis xyz="1 0 0"/>
    <limit lower="-0.45" upper="0.45" effort="1.5" velocity="6.18"/>
  </joint>

  <link name="front_left_leg">
    <inertial>
      <origin xyz="0 0.05375 -0.021136"/>
      <mass value="0.044"/>
      <inertia ixx="9.151e-05" ixy="0" ixz="0" iyy="5.011e-05" iyz="2.871e-05" izz="4.578e-05"/>
    </inertial>
    <visual>
      <origin xyz="0 0 0" rpy="0 1.5708 0"/>
      <geometry><cylinder radius="0.011" length="0.042"/></geometry>
      <material name="frame"/>
    </visual>
    <visual>
      <origin xyz="0 0.035 0.003" rpy="-1.48529 0 0"/>
      <geometry><box size="0.024 0.01 0.070257"/></geometry>
      <material name="shell"/>
    </visual>
    <visual>
      <origin xyz="0 0.07 0.006" rpy="0 1.5708 0"/>
      <geometry><cylinder radius="0.01" length="0.028"/></geometry>
      <material name="frame"/>
    </visual>
    <visual>
      <origin xyz="0 0.0775 -0.036" rpy="-2.96488 0 0"/>
      <geometry><box size="0.014 0.01 0.085329"/></geometry>
      <material name="shell"/>
    </visual>
    <visual>
      <origin xyz="0 0.085 -0.082"/>
      <geometry><sphere radius="0.011"/></geometry>
      <material name="rubber"/>
    </visual>
    <collision>
      <origin xyz="0 0.0775 -0.036" rpy="-2.96488 0 0"/>
      <geometry><box size="0.014 0.01 0.085329"/></geometry>
    </collision>
    <collision>
      <origin xyz="0 0.085 -0.082"/>
      <geometry><sphere radius="0.011"/></geometry>
    </collision>
    <contact><lateral_friction value="0.8"/></contact>
  </link>

  <joint name="front_right_swing" type="revolute">
    <parent link="trunk"/>
    <child link="front_right_hip"/>
    <origin xyz="0.11 -0.055 0"/>
    <axis xyz="0 0 1"/>
    <limit lower="-0.6" upper="0.6" effort="1.5" velocity="6.18"/>
  </joint>

  <link name="front_right_hip">
    <inertial>
      <origin xyz="0 -0.031523 0.001848"/>
      <mass value="0.066"/>
      <inertia ixx="2.655e-05" ixy="0" ixz="0" iyy="1.405e-05" iyz="-1.462e-06" izz="2.386e-05"/>
    </inertial>
    <visual>
      <origin xyz="0 -0.036 0"/>
      <geometry><box size="0.034 0.046 0.03"/></geometry>
      <material name="servo"/>
    </visual>
    <visual>
      <origin xyz="0 0 0"/>
      <geometry><cylinder radius="0.011" length="0.054"/></geometry>
      <material name="frame"/>
    </visual>
    <visual>
      <origin xyz="0 -0.017 0.0255"/>
      <geometry><box size="0.022 0.034 0.003"/></geometry>
      <material name="frame"/>
    </visual>
    <visual>
      <origin xyz="0 -0.0325 0.02"/>
      <geometry><box size="0.022 0.003 0.012"/></geometry>
      <material name="frame"/>
    </visual>
    <collision>
      <origin xyz="0 -0.036 0"/>
      <geometry><box size="0.034 0.046 0.03"/></geometry>
    </collision>
  </link>

  <joint name="front_right_lift" type="revolute">
    <parent link="front_right_hip"/>
    <child link="front_right_leg"/>
    <origin xyz="0 -0.045 0"/>
    <axis xyz="-1 0 0"/>
    <limit lower="-0.45" upper="0.45" effort="1.5" velocity="6.18"/>
  </joint>

  <link name="front_right_leg">
    <inertial>
      <origin xyz="0 -0.05375 -0.021136"/>
      <mass value="0.044"/>
      <inertia ixx="9.151e-05" ixy="0" ixz="0" iyy="5.011e-05" iyz="-2.871e-05" izz="4.578e-05"/>
    </inertial>
    <visual>
      <origin xyz="0 0 0" rpy="0 1.5708 0"/>
      <geometry><cylinder radius="0.011" length="0.042"/></geometry>
      <material name="frame"/>
    </visual>
    <visual>
      <origin xyz="0 -0.035 0.003" rpy="1.48529 0 0"/>
      <geometry><box size="0.024 0.01 0.070257"/></geometry>
      <material name="shell"/>
    </visual>
    <visual>
      <origin xyz="0 -0.07 0.006" rpy="0 1.5708 0"/>
      <geometry><cylinder radius="0.01" length="0.028"/></geometry>
      <material name="frame"/>
    </visual>
    <visual>
      <origin xyz="0 -0.0775 -0.036" rpy="2.96488 0 0"/>
      <geometry><box size="0.014 0.01 0.085329"/></geometry>
      <material name="shell"/>
    </visual>
    <visual>
      <origin xyz="0 -0.085 -0.082"/>
      <geometry><sphere radius="0.011"/></geometry>
      <material name="rubber"/>
    </visual>
    <collision>
      <origin xyz="0 -0.0775 -0.036" rpy="2.96488 0 0"/>
      <geometry><box size="0.014 0.01 0.085329"/></geometry>
    </collision>
    <collision>
      <origin xyz="0 -0.085 -0.082"/>
      <geometry><sphere radius="0.011"/></geometry>
    </collision>
    <contact><lateral_friction value="0.8"/></contact>
  </link>

  <joint name="rear_left_swing" type="revolute">
    <parent link="trunk"/>
    <child link="rear_left_hip"/>
    <origin xyz="-0.11 0.055 0"/>
    <axis xyz="0 0 -1"/>
    <limit lower="-0.6" upper="0.6" effort="1.5" velocity="6.18"/>
  </joint>

  <link name="rear_left_hip">
    <inertial>
      <origin xyz="0 0.031523 0.001848"/>
      <mass value="0.066"/>
      <inertia ixx="2.655e-05" ixy="0" ixz="0" iyy="1.405e-05" iyz="1.462e-06" izz="2.386e-05"/>
    </inertial>
    <visual>
      <origin xyz="0 0.036 0"/>
      <geometry><box size="0.034 0.046 0.03"/></geometry>
      <material name="servo"/>
    </visual>
    <visual>
      <origin xyz="0 0 0"/>
      <geometry><cylinder radius="0.011" length="0.054"/></geometry>
      <material name="frame"/>
    </visual>
    <visual>
      <origin xyz="0 0.017 0.0255"/>
      <geometry><box size="0.022 0.034 0.003"/></geometry>
      <material name="frame"/>
    </visual>
    <visual>
      <origin xyz="0 0.0325 0.02"/>
      <geometry><box size="0.022 0.003 0.012"/></geometry>
      <material name="frame"/>
    </visual>
    <collision>
      <origin xyz="0 0.036 0"/>
      <geometry><box size="0.034 0.046 0.03"/></geometry>
    </collision>
  </link>

  <joint name="rear_left_lift" type="revolute">
    <parent link="rear_left_hip"/>
    <child link="rear_left_leg"/>
    <origin xyz="0 0.045 0"/>
    <axis xyz="1 0 0"/>
    <limit lower="-0.45" upper="0.45" effort="1.5" velocity="6.18"/>
  </joint>

  <link name="rear_left_leg">
    <inertial>
      <origin xyz="0 0.05375 -0.021136"/>
      <mass value="0.044"/>
      <inertia ixx="9.151e-05" ixy="0" ixz="0" iyy="5.011e-05" iyz="2.871e-05" izz="4.578e-05"/>
    </inertial>
    <visual>
      <origin xyz="0 0 0" rpy="0 1.5708 0"/>
      <geometry><cylinder radius="0.011" length="0.042"/></geometry>
      <material name="frame"/>
    </visual>
    <visual>
      <origin xyz="0 0.035 0.003" rpy="-1.48529 0 0"/>
      <geometry><box size="0.024 0.01 0.070257"/></geometry>
      <material name="shell"/>
    </visual>
    <visual>
      <origin xyz="0 0.07 0.006" rpy="0 1.5708 0"/>
      <geometry><cylinder radius="0.01" length="0.028"/></geometry>
      <material name="frame"/>
    </visual>
    <visual>
      <origin xyz="0 0.0775 -0.036" rpy="-2.96488 0 0"/>
      <geometry><box size="0.014 0.01 0.085329"/></geometry>
      <material name="shell"/>
    </visual>
    <visual>
      <origin xyz="0 0.085 -0.082"/>
      <geometry><sphere radius="0.011"/></geometry>
      <material name="rubber"/>
    </visual>
    <collision>
      <origin xyz="0 0.0775 -0.036" rpy="-2.96488 0 0"/>
      <geometry><box size="0.014 0.01 0.085329"/></geometry>
    </collision>
    <collision>
      <origin xyz="0 0.085 -0.082"/>
      <geometry><sphere radius="0.011"/></geometry>
    </collision>
    <contact><lateral_friction value="0.8"/></contact>
  </link>

  <joint name="rear_right_swing" type="revolute">
    <parent link="trunk"/>
    <child link="rear_right_hip"/>
    <origin xyz="-0.11 -0.055 0"/>
    <axis xyz="0 0 1"/>
    <limit lower="-0.6" upper="0.6" effort="1.5" velocity="6.18"/>
  </joint>

  <link name="rear_right_hip">
    <inertial>
      <origin xyz="0 -0.031523 0.001848"/>
      <mass value="0.066"/>
      <inertia ixx="2.655e-05" ixy="0" ixz="0" iyy="1.405e-05" iyz="-1.462e-06" izz="2.386e-05"/>
    </inertial>
    <visual>
      <origin xyz="0 -0.036 0"/>
      <geometry><box size="0.034 0.046 0.03"/></geometry>
      <material name="servo"/>
    </visual>
    <visual>
      <origin xyz="0 0 0"/>
      <geometry><cylinder radius="0.011" length="0.054"/></geometry>
      <material name="frame"/>
    </visual>
    <visual>
      <origin xyz="0 -0.017 0.0255"/>
      <geometry><box size="0.022 0.034 0.003"/></geometry>
      <material name="frame"/>
    </visual>
    <visual>
      <origin xyz="0 -0.0325 0.02"/>
      <geometry><box size="0.022 0.003 0.012"/></geometry>
      <material name="frame"/>
    </visual>
    <collision>
      <origin xyz="0 -0.036 0"/>
      <geometry><box size="0.034 0.046 0.03"/></geometry>
    </collision>
  </link>

  <joint name="rear_right_lift" type="revolute">
    <parent link="rear_right_hip"/>
    <child link="rear_right_leg"/>
    <origin xyz="0 -0.045 0"/>
    <axis xyz="-1 0 0"/>
    <limit lower="-0.45" upper="0.45" effort="1.5" velocity="6.18"/>
  </joint>

  <link name="rear_right_leg">
    <inertial>
      <origin xyz="0 -0.05375 -0.021136"/>
      <mass value="0.044"/>
      <inertia ixx="9.151e-05" ixy="0" ixz="0" iyy="5.011e-05" iyz="-2.871e-05" izz="4.578e-05"/>
    </inertial>
    <visual>
      <origin xyz="0 0 0" rpy="0 1.5708 0"/>
      <geometry><cylinder radius="0.011" length="0.042"/></geometry>
      <material name="frame"/>
    </visual>
    <visual>
      <origin xyz="0 -0.035 0.003" rpy="1.48529 0 0"/>
      <geometry><box size="0.024 0.01 0.070257"/></geometry>
      <material name="shell"/>
    </visual>
    <visual>
      <origin xyz="0 -0.07 0.006" rpy="0 1.5708 0"/>
      <geometry><cylinder radius="0.01" length="0.028"/></geometry>
      <material name="frame"/>
    </visual>
    <visual>
      <origin xyz="0 -0.0775 -0.036" rpy="2.96488 0 0"/>
      <geometry><box size="0.014 0.01 0.085329"/></geometry>
      <material name="shell"/>
    </visual>
    <visual>
      <origin xyz="0 -0.085 -0.082"/>
      <geometry><sphere radius="0.011"/></geometry>
      <material name="rubber"/>
    </visual>
    <collision>
      <origin xyz="0 -0.0775 -0.036" rpy="2.96488 0 0"/>
      <geometry><box size="0.014 0.01 0.085329"/></geometry>
    </collision>
    <collision>
      <origin xyz="0 -0.085 -0.082"/>
      <geometry><sphere radius="0.011"/></geometry>
    </collision>
    <contact><lateral_friction value="0.8"/></contact>
  </link>
</robot>
